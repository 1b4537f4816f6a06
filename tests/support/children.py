"""Real processes to kill, interrupt and deprive of rights.

They are forked from a server that has imported the libraries and has not started Java.
"""

import ctypes
import itertools
import multiprocessing
import os
import signal
from contextlib import contextmanager, suppress

from eventa_search import EventaError, IndexWriter, Searcher
from eventa_search.index.catalogue.connection import Catalogue
from eventa_search.index.lucene import writing as lucene
from eventa_search.index.vectors.raw import VectorFile
from tests.support.samples import archives

PATIENCE_SECONDS = 120

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    ["pytest", "faiss", "eventa_search.models.encoders.sentence_model", __name__]
)


@contextmanager
def started(function, *arguments):
    """Yield the process and a pipe, whose other end is the function's first argument."""
    ours, theirs = _context.Pipe()
    process = _context.Process(target=function, args=(theirs, *arguments))
    process.start()
    theirs.close()
    try:
        yield process, ours
    finally:
        process.kill()
        process.join()


def received(pipe, patience=PATIENCE_SECONDS):
    assert pipe.poll(patience), "the process hangs"
    return pipe.recv()


def exit_code(process):
    process.join(PATIENCE_SECONDS)
    return process.exitcode


def answer(function, *arguments):
    """What the function returns in another process, or the message of its `EventaError`."""
    with started(_answering, function, *arguments) as (_, pipe):
        return received(pipe)


def killed_at_step(pipe, step, work):
    """Do the work, and die by SIGKILL just before its nth sync, rename, removal or commit."""
    steps = itertools.count()

    def pass_step():
        if next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    for name in ("fsync", "replace", "rmdir"):
        _before(os, name, pass_step)
    transaction = Catalogue.transaction

    @contextmanager
    def half_written(catalogue):
        # With so small a cache, SQLite changes the file before the commit, as in a large add.
        catalogue.query("PRAGMA cache_size = 1")
        with transaction(catalogue) as sql:
            yield sql
            if sql.in_transaction:
                pass_step()

    Catalogue.transaction = half_written
    work()


def killed_before_saving(pipe, batch, work):
    """Do the work, and die by SIGKILL just before the nth batch of vectors is saved."""
    batches = itertools.count()

    def pass_batch():
        if next(batches) == batch:
            os.kill(os.getpid(), signal.SIGKILL)

    _before(VectorFile, "append", pass_batch)
    work()


def signalled_in_lucene(pipe, number, work):
    """Do the work, and get a signal while Java has a half-written Lucene index open."""
    _before(lucene._Writer, "commit", lambda: os.kill(os.getpid(), number))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        work()
    except KeyboardInterrupt:
        pipe.send("interrupted")


def writing_for_ever(pipe, path, first):
    """Add an article at a time, compacting now and then, and report each one published."""
    for number in itertools.count(first):
        archives.write(path, [archives.article(number)])
        pipe.send(number)
        if number % 3 == 0:
            archives.compact(path)


def holding_a_writer(pipe, path):
    with IndexWriter(path) as writer:
        writer.add([archives.article(99)])
        pipe.send("writing")
        pipe.recv()


def searching_in_a_fork(path, before_forking):
    """The hits of a `Searcher` in a forked worker, or the message that it got instead."""
    searcher = Searcher(path)

    def search():
        return searcher.batch_search_articles(archives.QUERIES * 20)

    if before_forking:
        search()
    ours, theirs = multiprocessing.Pipe()
    worker = multiprocessing.get_context("fork").Process(target=_answering, args=(theirs, search))
    worker.start()
    try:
        # Sooner than the test gives up, so that a worker that hangs is not left behind.
        return received(ours, PATIENCE_SECONDS / 2)
    finally:
        worker.kill()


def without_privileges(work):
    """Do the work bound by file permissions, as root otherwise is not."""
    if os.getuid() == 0:
        header, no_capabilities = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, no_capabilities) == 0
    return work()


def drained(pipe):
    with suppress(EOFError):
        while True:
            yield received(pipe)


def _answering(pipe, function, *arguments):
    try:
        pipe.send(function(*arguments))
    except EventaError as error:
        pipe.send(str(error))


def _before(owner, name, action):
    original = getattr(owner, name)

    def patched(*arguments, **options):
        action()
        return original(*arguments, **options)

    setattr(owner, name, patched)
