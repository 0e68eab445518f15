"""Let `retro` be imported on native Windows: it imports SIGWINCH, which Windows lacks, and never uses it."""

import importlib
import signal

if not hasattr(signal, "SIGWINCH"):
    vars(signal)["SIGWINCH"] = None
    try:
        importlib.import_module("retro.game")
    finally:
        del vars(signal)["SIGWINCH"]  # other libraries take the name to mean that the signal exists
