import gc

# Starting up makes a great many objects and frees few, so collecting as often as Python does would only delay it.
GC_THRESHOLDS = 200_000, 20, 100


def run() -> None:
    gc.set_threshold(*GC_THRESHOLDS)
    from .shell.bytecode import cached_attrs_methods

    with cached_attrs_methods("main"):
        from .main import main

    main()


if __name__ == "__main__":
    run()
