"""One example as a tf.train.Example. The writer, the readers and the TFDS metadata all follow FIELDS."""

from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError


class Record(NamedTuple):
    spectrogram: bytes  # little-endian float16, (bands, frames, channels)
    label: int  # the first of labels
    labels: tuple[int, ...]
    recording: str
    group: str
    offset_microseconds: int
    duration_microseconds: int  # of real audio: less than a splice where a short recording was filled
    channel: int  # counted from 1; 0 is the mean of all
    noise_colour: str
    noise_factor: float
    native_sample_rate: int


Kind = Literal["spectrogram", "class", "classes", "text", "integer", "float"]

FIELDS: dict[str, Kind] = {
    "spectrogram": "spectrogram",
    "label": "class",
    "labels": "classes",
    "recording": "text",
    "group": "text",
    "offset_microseconds": "integer",
    "duration_microseconds": "integer",
    "channel": "integer",
    "noise_colour": "text",
    "noise_factor": "float",
    "native_sample_rate": "integer",
}


@cache
def _example_class() -> Any:
    """TensorFlow's Example message, declared here because importing TensorFlow takes seconds."""
    field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="example.proto", syntax="proto3")
    feature = file.message_type.add(name="Feature")
    lists = {"bytes_list": field.TYPE_BYTES, "float_list": field.TYPE_FLOAT, "int64_list": field.TYPE_INT64}
    for number, (name, value_type) in enumerate(lists.items(), start=1):
        values = file.message_type.add(name=name.title())
        values.field.add(name="value", number=1, type=value_type, label=field.LABEL_REPEATED)
        feature.field.add(name=name, number=number, type_name=values.name)
    # On the wire a map is a list of entries. Declared as a list, it keeps the order in which it was filled.
    entry = file.message_type.add(name="Entry")
    entry.field.add(name="key", number=1, type=field.TYPE_STRING)
    entry.field.add(name="value", number=2, type_name="Feature")
    features = file.message_type.add(name="Features")
    features.field.add(name="feature", number=1, type_name="Entry", label=field.LABEL_REPEATED)
    file.message_type.add(name="Example").field.add(name="features", number=1, type_name="Features")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Example"))


@lru_cache(maxsize=4096, typed=True)
def _metadata_entry(name: str, value: Any) -> bytes:
    """Cached, since neighbouring records share most of their values."""
    features = _example_class()().features
    feature, kind = features.feature.add(key=name).value, FIELDS[name]
    if kind == "text":
        feature.bytes_list.value.append(value.encode(errors="backslashreplace"))
    elif kind == "float":
        feature.float_list.value.append(value)
    else:
        feature.int64_list.value.extend(value if kind == "classes" else [value])
    return bytes(features.SerializeToString())


def serialise(record: Record) -> bytes:
    example = _example_class()()
    example.features.feature.add(key="spectrogram").value.bytes_list.value.append(record.spectrogram)
    example.features.MergeFromString(b"".join(map(_metadata_entry, Record._fields[1:], record[1:])))
    return bytes(example.SerializeToString())


def parse(payload: bytes) -> Record:
    """The inverse of serialise. Anything else is a ValueError."""
    return _record(_example_class()(), payload, whole=True)


def parse_metadata(tail: bytes) -> Record:
    """A record with an empty spectrogram, from the end of its payload. The spectrogram is stored first."""
    label_key = tail.index(b"\n\x05label\x12")
    return _record(_example_class()(), tail[label_key - 2 :], whole=False)  # an entry's tag and length precede its key


def _record(example: Any, content: bytes, whole: bool) -> Record:
    try:
        (example if whole else example.features).ParseFromString(content)
        features = {entry.key: entry.value for entry in example.features.feature}
        return Record._make(
            _value(features[name], kind) if whole or kind != "spectrogram" else b"" for name, kind in FIELDS.items()
        )
    except (DecodeError, LookupError) as error:
        raise ValueError(f"a record is not one of hydrobeam's ({error})") from None


def _value(feature: Any, kind: Kind) -> Any:
    if kind == "spectrogram":
        return feature.bytes_list.value[0]
    if kind == "text":
        return feature.bytes_list.value[0].decode()
    if kind == "float":
        return feature.float_list.value[0]
    return tuple(feature.int64_list.value) if kind == "classes" else feature.int64_list.value[0]
