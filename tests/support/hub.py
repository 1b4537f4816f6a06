import re

import pytest
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

from eventa_search.models.hub.sources import model_folder


def served(name):
    """The model's name, once it is downloaded. A mirror of the hub may lack it, which skips."""
    try:
        model_folder(name)
    except (HfHubHTTPError, LocalEntryNotFoundError) as error:
        if not re.search("403 Forbidden|404 Not Found", str(error)):
            raise
        pytest.skip(f"The hub does not serve {name}.")
    return name
