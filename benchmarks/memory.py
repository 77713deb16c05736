"""Watching the resident memory of a server's workers."""

import threading


class PeakMemory:
    """`samples` holds the largest worker's megabytes, over time."""

    def __init__(self, workers, every=0.005):
        self._workers, self._every, self._done = workers, every, threading.Event()
        self._thread = threading.Thread(target=self._watch)
        self.first = self._largest()
        self.samples = [self.first]

    @property
    def peak(self):
        return max(self.samples)

    def _largest(self):
        return max(worker.memory_info().rss for worker in self._workers) / 1e6

    def _watch(self):
        while not self._done.wait(self._every):
            self.samples.append(self._largest())

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()
