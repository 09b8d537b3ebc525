import itertools

import numpy as np
from gmpy2 import mpq

from lemmacheck.impl.families import dense, point_masses
from lemmacheck.impl.measures import distance, multi_step_kernel, overlap, span, total_variation
from lemmacheck.impl.planning import occupancy


def test_span_is_the_range_along_an_axis():
    f = np.array([[1, -2], [4, 4]])
    assert span(f) == 6 and span(f, axis=1).tolist() == [3, 0]


def test_total_variation_is_the_largest_gap_on_any_event():
    first, second = dense(np.random.default_rng(0), 4, 1, 2).exact().P[:, :, 0]
    events = np.array(list(itertools.product([0, 1], repeat=4)))
    gaps = ((first - second) @ events.T).max(axis=1)
    assert (total_variation(first, second) == gaps).all()
    assert distance(first, second) == max(gaps)


def test_overlap_of_a_lazy_chain_is_one_less_its_eigenvalue_to_the_m():
    kernel = np.array([[[mpq(3, 4), mpq(1, 4)]], [[mpq(1, 4), mpq(3, 4)]]])
    for m in (1, 2, 3):
        pi = np.ones((m, 2, 1), int)
        assert overlap(np.array([kernel] * m), pi, pi) == 1 - mpq(1, 2) ** m


def test_overlap_is_one_less_the_largest_distance_between_final_laws():
    rng = np.random.default_rng(1)
    P = dense(rng, 3, 2, 3).exact().P
    pi, other = point_masses(rng, (2, 3, 3, 2)).astype(int)
    laws = [np.array([occupancy(P, each, s)[2] for s in range(3)]) for each in (pi, other)]
    assert (multi_step_kernel(P[:2], pi) == laws[0]).all()
    assert overlap(P[:2], pi, other) == 1 - max(total_variation(p, q) for p in laws[0] for q in laws[1])
