"""The container's health check: exits with 0 once the server has loaded its models."""

import json
import os
from http.client import HTTPConnection

if __name__ == "__main__":
    server = HTTPConnection("127.0.0.1", int(os.environ["GRADIO_SERVER_PORT"]), timeout=10)
    try:
        server.request("GET", "/eraser/health")
        is_ready = json.load(server.getresponse())["ready"]
    except OSError as error:
        raise SystemExit(f"The server does not answer: {error}") from None
    raise SystemExit(0 if is_ready else "The models are not loaded.")
