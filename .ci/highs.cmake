# The tests give HiGHS only small models, so it is built for a short compile and not for speed.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
add_compile_options(-O1)
