cmake_minimum_required(VERSION 3.18)
project(uses_hoist CXX)

find_package(Hoist 0.1 REQUIRED)

add_executable(custom_converter ../../../examples/custom_converter.cc)
target_link_libraries(custom_converter Hoist::hoist)

# A conda environment with TensorFlow.
if(TENSORFLOW)
  add_executable(with_tensorflow with_tensorflow.cc)
  target_include_directories(with_tensorflow SYSTEM PRIVATE
    "${TENSORFLOW}/lib/python3.12/site-packages/tensorflow/include")
  target_link_libraries(with_tensorflow Hoist::hoist
    "${TENSORFLOW}/lib/libtensorflow_cc.so.2" "${TENSORFLOW}/lib/libtensorflow_framework.so.2")
endif()
