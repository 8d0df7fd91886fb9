"""Serves the page. It takes the options of `inpaint serve`, and Gradio's environment variables."""

import sys

from inpaint.cli import main

if __name__ == "__main__":
    raise SystemExit(main(["serve", *sys.argv[1:]]))
