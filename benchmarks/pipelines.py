"""An epoch of each of a mixed set of input pipelines, before and after."""

import functools
import pathlib
import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

import hoist
from benchmarks import timing
from tests.support import running

Dataset, AUTOTUNE = tf.data.Dataset, tf.data.AUTOTUNE
ROWS = 5000
RANDOM = np.random.default_rng(0)
WORDS = [f"word{i}" for i in range(300)]


def floats(*shape: int) -> Any:
    return RANDOM.standard_normal(shape, np.float32)


def sentences() -> list[str]:
    return [" ".join(RANDOM.choice(WORDS, n)) for n in RANDOM.integers(1, 40, ROWS)]


def lines(folder: pathlib.Path, texts: list[str]) -> Any:
    (folder / "lines").write_text("\n".join(texts))
    return tf.data.TextLineDataset(str(folder / "lines"))


def feature_columns(_: pathlib.Path) -> Any:
    def prepare(row: dict[str, Any], label: Any) -> Any:
        bucket = tf.one_hot(tf.cast(tf.clip_by_value(row["age"] * 2 + 4, 0, 7), tf.int32), 8)
        return tf.concat([bucket, tf.math.log1p(tf.abs(row["counts"]))], 0), label

    table = {"age": floats(ROWS), "counts": floats(ROWS, 6)}
    rows = Dataset.from_tensor_slices((table, floats(ROWS) > 0))
    return rows.shuffle(ROWS, 1, False).map(prepare).batch(64).prefetch(AUTOTUNE)


def cleaned_csv(folder: pathlib.Path) -> Any:
    texts = ["x,y,z"] + [f"{x},{y},{i}" for i, (x, y) in enumerate(floats(ROWS, 2))]
    rows = lines(folder, texts).skip(1).map(lambda line: tf.io.decode_csv(line, [0.0, 0.0, 0]))
    kept = rows.filter(lambda x, y, _: tf.abs(x - y) < 2)
    return kept.map(lambda x, y, z: (tf.stack([x, y, x * y]), z % 2)).batch(100)


def sharded_records(folder: pathlib.Path) -> Any:
    for shard in range(4):
        with tf.io.TFRecordWriter(str(folder / f"part{shard}")) as writer:
            for row in floats(ROWS // 4, 16):
                feature = {"x": {"float_list": {"value": row}}}
                writer.write(tf.train.Example(features={"feature": feature}).SerializeToString())

    def parse(record: Any) -> Any:
        x = tf.io.parse_single_example(record, {"x": tf.io.FixedLenFeature([16], tf.float32)})["x"]
        return tf.reshape(x[:-1], [3, 5]) / tf.norm(x), x[-1]

    files = Dataset.list_files(str(folder / "part*"), shuffle=False)
    records = files.interleave(lambda name: tf.data.TFRecordDataset(name).map(parse), 4)
    return records.shuffle(256, 1, False).batch(32)


def next_word(folder: pathlib.Path) -> Any:
    numbers = tf.lookup.KeyValueTensorInitializer(WORDS, np.arange(len(WORDS)))
    table = tf.lookup.StaticVocabularyTable(numbers, 1)
    ids = lines(folder, sentences()).map(lambda line: table.lookup(tf.strings.split(line)))
    return ids.map(lambda x: (x[:-1], x[1:])).shuffle(500, 1, False).padded_batch(64)


def bucketed_text(_: pathlib.Path) -> Any:
    def ids(line: Any) -> Any:
        return tf.strings.to_hash_bucket_fast(tf.strings.split(tf.strings.upper(line)), 999)

    rows = Dataset.from_tensor_slices(sentences()).map(ids)
    return rows.bucket_by_sequence_length(lambda x: tf.shape(x)[0], [10, 20], [64, 48, 32])


def forecast_windows(_: pathlib.Path) -> Any:
    windows = Dataset.from_tensor_slices(floats(ROWS, 3)).window(25, 2, drop_remainder=True)
    pairs = windows.flat_map(lambda w: w.batch(25)).map(lambda w: (w[:24], w[24, 0]))
    return pairs.shuffle(1000, 1, False).batch(32)


def digits(_: pathlib.Path) -> Any:
    images = RANDOM.integers(0, 256, [ROWS, 28, 28], np.uint8)
    rows = Dataset.from_tensor_slices((images, np.arange(ROWS) % 10))
    scaled = rows.map(lambda x, y: (tf.cast(x, tf.float32)[..., None] / 255, y), AUTOTUNE)
    return scaled.shuffle(1000, 1, False).batch(128).prefetch(AUTOTUNE)


def spectrograms(_: pathlib.Path) -> Any:
    def spectrum(wave: Any) -> Any:
        return tf.math.log1p(tf.abs(tf.signal.stft(wave, 256, 128)))

    return Dataset.from_tensor_slices(floats(256, 8000)).map(spectrum, AUTOTUNE).batch(32)


def jpeg_images(_: pathlib.Path) -> Any:
    def decode(data: Any) -> Any:
        return tf.image.resize(tf.io.decode_jpeg(data, 3), [64, 64])

    data = [tf.io.encode_jpeg(x) for x in RANDOM.integers(0, 256, [256, 128, 128, 3], np.uint8)]
    images = Dataset.from_tensor_slices(data).map(decode, AUTOTUNE)
    return images.map(lambda x: (x - 127.5) / 127.5, AUTOTUNE).batch(32)


def from_generator(_: pathlib.Path) -> Any:
    rows = floats(ROWS // 4, 8)
    source = Dataset.from_generator(lambda: iter(rows), output_signature=tf.TensorSpec([8]))
    return source.map(lambda x: tf.nn.softmax(x - tf.reduce_mean(x))).batch(32)


def one_by_one(_: pathlib.Path) -> Any:
    rows = Dataset.from_tensor_slices(floats(ROWS // 4, 8))
    return rows.map(lambda x: tf.sort(x) / tf.norm(x)).enumerate()


def batched_already(_: pathlib.Path) -> Any:
    return Dataset.from_tensor_slices(floats(ROWS, 8)).batch(64).map(lambda x: x * 2 - 1)


PIPELINES: list[Callable[[pathlib.Path], Any]] = [
    feature_columns,
    cleaned_csv,
    sharded_records,
    next_word,
    bucketed_text,
    forecast_windows,
    digits,
    spectrograms,
    jpeg_images,
    from_generator,
    one_by_one,
    batched_already,
]


def speed_up(dataset: Any) -> float:
    epochs: dict[str, Callable[[], Any]] = {
        name: functools.partial(list, version)
        for name, version in [
            ("before", dataset),
            ("after", hoist.optimize_dataset(dataset, warn=False)),
        ]
    }
    for got, want in zip(*(tf.nest.flatten(epochs[x]()) for x in ("after", "before")), strict=True):
        running.assert_same(got, want)
    seconds = timing.race(epochs, rounds=3)
    return seconds["before"] / seconds["after"]


def main() -> None:
    timing.print_header("Pipeline", "Times as fast")
    ratios = []
    for make in PIPELINES:
        with tempfile.TemporaryDirectory() as folder:
            ratios.append(speed_up(make(pathlib.Path(folder))))
        timing.print_row(make.__name__, ratios[-1])
    timing.print_row("Geometric mean", timing.mean_ratio(ratios))


if __name__ == "__main__":
    main()
