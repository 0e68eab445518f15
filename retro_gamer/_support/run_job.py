"""Run as a script by parallel.py. Its file holds sys.path and a function, and then holds that function's result."""

import pickle
import sys


def main(path: str) -> None:
    with open(path, "rb") as file:
        sys.path = pickle.load(file)
        function = pickle.load(file)
    result = function()
    with open(path, "wb") as file:
        pickle.dump(result, file)


if __name__ == "__main__":
    main(sys.argv[1])
