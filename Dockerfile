# For the CPU:  docker build -t pyramid-eraser .
# For CUDA:     docker build -t pyramid-eraser --build-arg DEVICE=cuda .
FROM python:3.12-slim-bookworm

ARG DEVICE=cpu
ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1

WORKDIR /src
COPY requirements.txt ./
# PyPI's torch brings CUDA's libraries, several GB of them; the host supplies only the driver.
RUN if [ "$DEVICE" = cpu ]; then \
        pip install --index-url https://download.pytorch.org/whl/cpu torch torchvision; \
    fi \
    && pip install -r requirements.txt

COPY pyproject.toml README.md LICENSE ./
COPY inpaint inpaint
COPY weights weights
COPY deploy/bake.py deploy/is_ready.py deploy/
RUN pip install --no-deps .
RUN useradd --create-home --uid 1000 eraser

USER 1000
WORKDIR /home/eraser
ENV HOME=/home/eraser \
    NUMBA_CACHE_DIR=/home/eraser/.cache/numba \
    GRADIO_SERVER_NAME=0.0.0.0 \
    GRADIO_SERVER_PORT=7860 \
    GRADIO_ANALYTICS_ENABLED=False
RUN python /src/deploy/bake.py

EXPOSE 7860
HEALTHCHECK --interval=30s --timeout=15s --start-period=180s CMD ["python", "/src/deploy/is_ready.py"]
ENTRYPOINT ["inpaint"]
CMD ["serve"]
