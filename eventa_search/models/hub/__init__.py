"""Where pretrained models come from: the hub, its cache, or a folder that `fetch` filled."""
