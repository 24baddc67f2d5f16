"""The environment that makes glibc give freed memory back. Hooks import this."""

# By default it keeps an arena for each thread, and after the first large block it keeps large blocks too.
THRIFTY_MALLOC = {"MALLOC_ARENA_MAX": "2", "MALLOC_MMAP_THRESHOLD_": str(128 * 1024)}
