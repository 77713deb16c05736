import subprocess
import sys
from importlib import import_module

GROUPS = ("races", "maps", "tuner", "page", "interfaces", "figures", "limits", "room")

chosen = sys.argv[1:] or GROUPS
if unknown := set(chosen) - set(GROUPS):
    sys.exit(f"Unknown group {', '.join(unknown)}. Choose among {', '.join(GROUPS)}.")
if len(chosen) == 1:
    print(f"\n## {chosen[0]}", flush=True)
    import_module(f"benchmarks.{chosen[0]}").main()
else:
    # A process each, so that one group's threads and memory do not slow the next.
    for group in chosen:
        subprocess.run([sys.executable, "-m", "benchmarks", group], check=True)
