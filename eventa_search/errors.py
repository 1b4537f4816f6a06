"""The failures that a caller can foresee. Only `EventaError` is public."""


class EventaError(Exception):
    """Something the caller can put right. The message names the cause and the fix."""


class InputError(EventaError):
    """A file, value or argument from the caller cannot be used."""


class PhotoError(InputError):
    """A photo is missing or cannot be decoded."""


class NotIndexedError(InputError):
    """The index has no such article or photo."""


class RecipeError(EventaError):
    """A recipe or setting is unknown or invalid."""


class ModelError(EventaError):
    """A model cannot be loaded or gave no usable answer."""


class ModelLoadError(ModelError):
    """A model cannot be loaded, so whatever needs it will fail in the same way."""


class StorageError(EventaError):
    """An index cannot be opened, read or written."""


class RefreshError(StorageError):
    """A searcher that follows its index cannot open the newest generation."""
