"""Chat models, in this process or behind an endpoint. Import `local` and `server` only on use."""
