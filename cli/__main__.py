import gc


def run() -> None:
    """Starting up makes a great many objects and frees few, so collecting as often as Python does only delays it."""
    gc.set_threshold(100_000, 20, 100)
    from .main import main

    main()


if __name__ == "__main__":
    run()
