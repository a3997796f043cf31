"""Trains a Keras model with differentially private SGD.

Each example's gradient is clipped inside the map and summed outside it. Hoist finds the norms and
the sum from the layers' inputs and output gradients, and builds no example's gradient.
"""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

import hoist

CLIP, NOISE = 1.0, 0.8


def private_step(model: Any, optimizer: Any) -> Callable[[Any, Any], Any]:
    weights = model.trainable_variables

    def clipped_gradient(example: tuple[Any, Any]) -> tuple[Any, list[Any]]:
        features, label = example
        with tf.GradientTape() as tape:
            logits = model(features[None], training=True)[0]
            loss = tf.nn.sparse_softmax_cross_entropy_with_logits(label, logits)
        return loss, tf.clip_by_global_norm(tape.gradient(loss, weights), CLIP)[0]

    def step(features: Any, labels: Any) -> Any:
        # The option lets each example draw its own dropout in one batch.
        losses, gradients = hoist.vectorized_map(
            clipped_gradient, (features, labels), batch_seeded_random=True
        )
        count = tf.cast(tf.size(labels), tf.float32)
        sums = [tf.reduce_sum(g, 0) for g in gradients]
        noisy = [(g + tf.random.normal(g.shape, stddev=NOISE * CLIP)) / count for g in sums]
        optimizer.apply(noisy, weights)
        return tf.reduce_mean(losses)

    function: Callable[[Any, Any], Any] = hoist.function(step, strict=True)
    return function


def main() -> list[float]:
    layers = tf.keras.layers
    model = tf.keras.Sequential(
        [
            tf.keras.Input([32]),
            layers.Dense(128, "swish"),
            layers.LayerNormalization(),
            layers.Dropout(0.1),
            layers.Dense(4),
        ]
    )
    step = private_step(model, tf.keras.optimizers.SGD(0.5))
    losses = []
    for _ in range(60):
        features = tf.random.normal([256, 32])
        losses.append(float(step(features, tf.argmax(features[:, :4], 1))))
    print(f"The loss went from {losses[0]:.2f} to {losses[-1]:.2f}.")
    return losses


if __name__ == "__main__":
    main()
