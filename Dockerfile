# A worker image for Dataflow or Flink. Both versions must be those of the machine that submits the job.
ARG PYTHON=3.11
ARG BEAM=2.79.0
FROM apache/beam_python${PYTHON}_sdk:${BEAM}

ARG BEAM
# Add train for workers that predict with a Keras model, or edge for a LiteRT one.
ARG EXTRAS=gcp,aws
COPY pyproject.toml README.md /opt/hydrobeam/
COPY hydrobeam /opt/hydrobeam/hydrobeam
COPY beam_pipeline /opt/hydrobeam/beam_pipeline
COPY model /opt/hydrobeam/model
COPY scrapers /opt/hydrobeam/scrapers
COPY configs /opt/hydrobeam/configs
# PINS takes the libraries on which a dataset's bytes depend, as in "numpy==2.4.6 soxr==1.0.0".
ARG PINS=""
RUN pip install --no-cache-dir "/opt/hydrobeam[${EXTRAS}]" "apache-beam==${BEAM}" ${PINS}
