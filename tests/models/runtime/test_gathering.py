import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from eventa_search.models.runtime.gathering import Gathering


@pytest.mark.parametrize("last", [[5], [-1]])
def test_waiting_calls_run_together_and_a_fault_falls_on_its_own_caller(last):
    batches, begun, go_on = [], threading.Event(), threading.Event()

    def run(items):
        batches.append(sorted(items))
        begun.set()
        go_on.wait()
        if min(items) < 0:
            raise ValueError("negative")
        return np.array(items)[:, None] * 10

    gathering = Gathering(run)
    with ThreadPoolExecutor(4) as pool:
        answers = [pool.submit(gathering, [1])]
        begun.wait()
        answers += [pool.submit(gathering, items) for items in ([2, 3], [4], last)]
        while len(gathering._waiting) < 3:
            time.sleep(0.01)
        go_on.set()
    assert [a.result().ravel().tolist() for a in answers[:3]] == [[10], [20, 30], [40]]
    assert batches[:2] == [[1], sorted([2, 3, 4, *last])]
    if last == [5]:
        assert (answers[3].result().tolist(), len(batches)) == ([[50]], 2)
    else:
        assert isinstance(answers[3].exception(), ValueError)
