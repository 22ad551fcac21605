"""Fast evaluation of AI-generated video against the brief it was made from."""

import lazy_loader

__version__ = "0.1.0"

# Loaded on first use, so that `import cineeval` and `--help` pay for no decoder, compiler or client.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
