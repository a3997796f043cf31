workspace(name = "hoist")

load("//third_party:dependencies.bzl", "hoist_dependencies")
load("//third_party:development.bzl", "development_dependencies")

hoist_dependencies()

development_dependencies()
