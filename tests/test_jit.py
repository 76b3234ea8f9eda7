from graphkin.compute.jit import kernel


def test_a_kernel_runs_where_no_cache_can_be_written():
    without_a_file = eval("lambda x: 2 * x")  # Numba finds no place to cache this either
    assert kernel(without_a_file)(21) == 42
