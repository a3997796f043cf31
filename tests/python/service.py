"""Runs an optimized dataset on a tf.data service, which listens on every address."""

import tensorflow as tf

import hoist

service = tf.data.experimental.service
dispatcher = service.DispatchServer()
address = dispatcher.target.split("://")[1]
workers = [service.WorkerServer(service.WorkerConfig(address)) for _ in range(2)]

table = tf.lookup.StaticHashTable(
    tf.lookup.KeyValueTensorInitializer(tf.constant([3], tf.int64), [1000]), 0
)
squares = tf.data.Dataset.range(100).map(lambda i: tf.cast(i * i, tf.int32) + table[i])
for policy, dataset in [
    (service.ShardingPolicy.OFF, squares.shuffle(9).batch(8)),
    (service.ShardingPolicy.DYNAMIC, squares.filter(lambda x: x > 0).batch(32)),
]:
    batches = hoist.optimize_dataset(dataset).apply(service.distribute(policy, dispatcher.target))
    print(sorted(int(x) for batch in batches for x in batch))
