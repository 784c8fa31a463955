"""What the parent of `forking.py` imports once, for every process that it starts."""

import gc
import importlib
import pkgutil

import gputally.cli

for module in pkgutil.walk_packages(gputally.cli.__path__, "gputally.cli."):
    importlib.import_module(module.name)
# multiprocessing loads pytest's own script again in each process.
for name in ("gputally.kube.kubeconfig", "kubernetes", "pytest", "tests.support.forking"):
    importlib.import_module(name)
gc.freeze()  # The children's collectors would otherwise copy every page.
