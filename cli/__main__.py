import gc

# Starting up makes a great many objects and frees few, so collecting as often as Python does would only delay it.
COLLECTING = 100_000, 20, 100


def run() -> None:
    gc.set_threshold(*COLLECTING)
    from .main import main

    main()


if __name__ == "__main__":
    run()
