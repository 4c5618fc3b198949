# The GNU toolchain whose names start with CROSS, for a core with no operating system.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER ${CROSS}gcc)
set(CMAKE_ASM_COMPILER ${CROSS}gcc)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CROSS)
# A test program would not link without start-up code.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
