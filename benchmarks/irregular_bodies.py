"""Bodies whose rows differ in size. Each is made, with its inputs, from the rows' lengths."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

Program = tuple[Callable[..., Any], list[Any]]
PROGRAMS: dict[str, Callable[[Any], Program]] = {}

_rng = np.random.default_rng(0)


def program(make: Callable[[Any], Program]) -> Callable[[Any], Program]:
    PROGRAMS[make.__name__] = make
    return make


def _floats(counts: Any, *item: int) -> Any:
    """With room for the longest row."""
    return _rng.random((len(counts), counts.max(), *item), np.float32)


def _present(counts: Any) -> Any:
    return _rng.permuted(np.arange(counts.max()) < counts[:, None], axis=1)


def _scores(counts: Any) -> Any:
    """Of which that many are above one half."""
    return (_floats(counts) + _present(counts)) / 2


def _boxes(counts: Any) -> Any:
    corner = _floats(counts, 2) * 0.6
    return np.concatenate([corner, corner + 0.1 + _floats(counts, 2) * 0.3], -1)


def _sentences(counts: Any) -> Any:
    words = [f"w{i * i}".encode() for i in range(500)]
    return np.array([b" ".join(_rng.choice(words, count)) for count in counts], object)


def _filled_up(x: Any, length: int, value: float = 0) -> Any:
    margins = [[0, length - tf.shape(x)[0]]] + [[0, 0]] * (x.shape.rank - 1)
    return tf.ensure_shape(tf.pad(x, margins, constant_values=value), [length, *x.shape[1:]])


@program
def threshold_nms_pad(counts: Any) -> Program:
    def body(boxes: Any, scores: Any) -> Any:
        boxes, scores = boxes[scores > 0.5], scores[scores > 0.5]
        kept = tf.image.non_max_suppression(boxes, scores, 10, 0.4)
        return _filled_up(tf.gather(boxes, kept), 10)

    return body, [_boxes(counts), _scores(counts)]


@program
def filter_top_k_pad(counts: Any) -> Program:
    def body(boxes: Any, scores: Any) -> Any:
        places = tf.where(scores > 0.5)[:, 0]
        _, order = tf.math.top_k(tf.gather(scores, places), tf.minimum(5, tf.size(places)))
        return _filled_up(tf.gather(boxes, tf.gather(places, order)), 5, -1.0)

    return body, [_boxes(counts), _scores(counts)]


@program
def best_overlap(counts: Any) -> Program:
    def area(box: Any) -> Any:
        return tf.reduce_prod(box[..., 2:] - box[..., :2], -1)

    def body(predicted: Any, truth: Any, present: Any) -> Any:
        a, b = predicted[:, None], tf.boolean_mask(truth, present)[None]
        sides = tf.nn.relu(tf.minimum(a[..., 2:], b[..., 2:]) - tf.maximum(a[..., :2], b[..., :2]))
        shared = sides[..., 0] * sides[..., 1]
        return tf.reduce_max(shared / (area(a) + area(b) - shared), 1)

    return body, [_boxes(np.full_like(counts, 6)), _boxes(counts), _present(counts)]


@program
def instance_pull_push(counts: Any) -> Program:
    def body(embeddings: Any, instance: Any, count: Any) -> Any:
        ids, member = tf.unique(instance[:count])
        means = tf.math.unsorted_segment_mean(embeddings[:count], member, tf.size(ids))
        pull = tf.reduce_sum(tf.square(embeddings[:count] - tf.gather(means, member)))
        gaps = tf.reduce_sum(tf.abs(means[:, None] - means[None]), -1)
        return pull + tf.reduce_sum(tf.nn.relu(3.0 - gaps) * (1.0 - tf.eye(tf.size(ids))))

    return body, [_floats(counts, 3), (_floats(counts) * 8).astype(np.int32), counts]


@program
def jaccard_hinge(counts: Any) -> Program:
    def body(logits: Any, labels: Any, labelled: Any) -> Any:
        truth = tf.round(labels[labelled])
        errors = 1.0 - logits[labelled] * (2.0 * truth - 1.0)
        order = tf.argsort(errors, direction="DESCENDING")
        truth, errors = tf.gather(truth, order), tf.gather(errors, order)
        positives = tf.reduce_sum(truth)
        jaccard = 1.0 - (positives - tf.cumsum(truth)) / (positives + tf.cumsum(1.0 - truth))
        return tf.reduce_sum(tf.nn.relu(errors) * (jaccard - tf.concat([[0.0], jaccard], 0)[:-1]))

    return body, [_floats(counts), _floats(counts), _present(counts)]


@program
def ndcg(counts: Any) -> Program:
    def body(scores: Any, labels: Any, valid: Any) -> Any:
        scores, gains = scores[valid], 2.0 ** labels[valid] - 1.0
        discounts = 1.0 / tf.math.log(tf.cast(tf.range(tf.size(gains)), tf.float32) + 2.0)
        found = tf.gather(gains, tf.argsort(scores, direction="DESCENDING"))
        best = tf.sort(gains, direction="DESCENDING")
        return tf.math.divide_no_nan(*(tf.reduce_sum(x * discounts) for x in (found, best)))

    return body, [_floats(counts), _floats(counts), _present(counts)]


@program
def attention(counts: Any) -> Program:
    def body(steps: Any, count: Any) -> Any:
        x = steps[:count]
        return tf.reduce_sum(tf.nn.softmax(tf.matmul(x, x, transpose_b=True)) @ x, 0)

    return body, [_floats(counts, 8), counts]


@program
def crop_and_resize(counts: Any) -> Program:
    def body(image: Any, size: Any) -> Any:
        return tf.image.resize(image[1 : 1 + size, : size + 1], [side, side])

    sizes = np.minimum(counts, 127) + 1
    side = int(np.median(sizes))
    return body, [_floats(sizes + 1, sizes.max() + 1, 3), sizes]


@program
def ngram_embedding(counts: Any) -> Program:
    table = _rng.random((512, 8), np.float32)

    def body(sentence: Any) -> Any:
        grams = tf.strings.ngrams(tf.strings.split(sentence), [1, 2])
        return tf.reduce_sum(tf.gather(table, tf.strings.to_hash_bucket_fast(grams, 512)), 0)

    return body, [_sentences(counts)]


@program
def word_errors(counts: Any) -> Program:
    def body(guess: Any, truth: Any) -> Any:
        words = (tf.strings.split(x[None]).to_sparse() for x in (guess, truth))
        return tf.reshape(tf.edit_distance(*words, normalize=False), [])

    return body, [_sentences(counts), _sentences(counts)]


@program
def delete_words(counts: Any) -> Program:
    def body(sentence: Any, draws: Any) -> Any:
        words = tf.strings.split(sentence)
        return tf.strings.reduce_join(words[draws[: tf.size(words)] > 0.5], separator=" ")

    return body, [_sentences(counts), _floats(counts)]


@program
def repeat_by_durations(counts: Any) -> Program:
    def body(steps: Any, durations: Any, count: Any) -> Any:
        return _filled_up(tf.repeat(steps[:count], durations[:count], 0)[:32], 32)

    return body, [_floats(counts, 4), (_floats(counts) * 4).astype(np.int32), counts]


@program
def graph_convolution(counts: Any) -> Program:
    def body(edges: Any, weights: Any, features: Any, count: Any) -> Any:
        links = tf.SparseTensor(edges[:count], weights[:count], [16, 16])
        return tf.nn.relu(tf.sparse.sparse_dense_matmul(links, features))

    edges = (_floats(counts, 2) * 16).astype(np.int64)
    return body, [edges, _floats(counts), _floats(np.full_like(counts, 16), 8), counts]


@program
def least_squares(counts: Any) -> Program:
    def body(a: Any, b: Any, count: Any) -> Any:
        return tf.linalg.lstsq(a[:count], b[:count], fast=False)

    return body, [_floats(counts + 4, 3), _floats(counts + 4, 1), counts + 4]


@program
def shared_tags(counts: Any) -> Program:
    def body(first: Any, second: Any, count: Any) -> Any:
        return tf.size(tf.sets.intersection(first[None, :count], second[None, :count]).values)

    return body, [*((_floats(counts) * 99).astype(np.int32) for _ in range(2)), counts]
