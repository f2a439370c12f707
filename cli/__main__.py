"""The entry point of the `gdl` command, and of `python -m gdl.cli`."""

from .main import main


def run() -> None:
    main()


if __name__ == "__main__":
    run()
