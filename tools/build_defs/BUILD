exports_files([
    "run_python.sh",
    "unit.sh",
])
