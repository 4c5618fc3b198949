# Builds firmware.elf and firmware.hex. README.md explains the variables.
cmake_minimum_required(VERSION 3.18)

set(BOARD mps2-an386 CACHE STRING "A folder in boards/")
set(SHARES 2 CACHE STRING "The number of shares")
set(SCHEME isw CACHE STRING "The masking scheme")
set(ROUNDS 10 CACHE STRING "The rounds of AES")
set(RNG stream CACHE STRING "stream, or stm32f4 for a kernel that reads the generator itself")
set(OPTIONS "" CACHE STRING "Further options of maskc compile")
set(CPU "" CACHE STRING "The flags that name the core, if not the board's")

set(here "${CMAKE_CURRENT_SOURCE_DIR}")
set(kernel "${CMAKE_CURRENT_BINARY_DIR}/kernel")
if(NOT EXISTS "${here}/boards/${BOARD}/board.c")
    file(GLOB boards RELATIVE "${here}/boards" "${here}/boards/*")
    message(FATAL_ERROR "BOARD must be one of: ${boards}")
endif()
if(NOT EXISTS "${here}/masks_${RNG}.c" OR NOT (RNG STREQUAL "stream" OR RNG STREQUAL BOARD))
    message(FATAL_ERROR "RNG must be stream, or stm32f4 with BOARD=stm32f4")
endif()

# Each line `NAME = value` of the board's settings becomes the list board_NAME.
set(settings "${here}/boards/${BOARD}/board.mk")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${settings}")
file(STRINGS "${settings}" lines REGEX "^[A-Z_]+ = ")
foreach(line IN LISTS lines)
    string(REGEX MATCH "^([A-Z_]+) = (.*)" line "${line}")
    separate_arguments(board_${CMAKE_MATCH_1} UNIX_COMMAND "${CMAKE_MATCH_2}")
endforeach()
if(CPU)
    separate_arguments(board_CPU UNIX_COMMAND "${CPU}")
endif()

# CMake keeps the compiler that a build folder started with.
if(DEFINED FIRST_CROSS AND NOT FIRST_CROSS STREQUAL board_CROSS)
    message(FATAL_ERROR "BOARD=${BOARD} needs another compiler, and so another build folder")
endif()
set(FIRST_CROSS ${board_CROSS} CACHE INTERNAL "")
set(CROSS ${board_CROSS} CACHE STRING "The prefix of the toolchain")
set(CMAKE_TOOLCHAIN_FILE "${here}/toolchain.cmake" CACHE FILEPATH "")
project(firmware C ASM)
find_program(MASKC maskc REQUIRED)
find_program(PYTHON python3 REQUIRED)

separate_arguments(options UNIX_COMMAND "${OPTIONS}")
list(PREPEND options --target ${board_TARGET} --shares ${SHARES} --scheme ${SCHEME} --rng ${RNG}
    --define ROUNDS=${ROUNDS})
# It is written only when the options change, and then the kernel is made again.
file(CONFIGURE OUTPUT kernel.settings CONTENT "${options}\n")

set(generated aes128.c aes128_kernel.S aes128.h kernel_facts.h kernel_facts.ld)
list(TRANSFORM generated PREPEND "${kernel}/")
add_custom_command(
    OUTPUT ${generated}
    COMMAND ${MASKC} compile aes128 ${options} -o "${kernel}"
    COMMAND ${PYTHON} "${here}/kernel_facts.py" "${kernel}"
    DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/kernel.settings" kernel_facts.py
    VERBATIM)

list(TRANSFORM board_CORE_FILES PREPEND cores/)
add_executable(firmware ${board_CORE_FILES}
    startup.c main.c simpleserial.c cipher.c masks_${RNG}.c boards/${BOARD}/board.c ${generated})
set(scripts "${kernel}/kernel_facts.ld" "${here}/boards/${BOARD}/memory.ld" "${here}/sections.ld")
set_target_properties(firmware PROPERTIES
    SUFFIX .elf C_STANDARD 11 C_EXTENSIONS OFF LINK_DEPENDS "${scripts}")
target_include_directories(firmware PRIVATE "${here}" "${kernel}")
target_compile_definitions(firmware PRIVATE BOARD_POOL_WORDS=${board_POOL_WORDS})
target_compile_options(firmware PRIVATE ${board_CPU}
    -O2 -g -ffreestanding -Wall -Wextra -Wconversion -ffunction-sections -fdata-sections)
list(TRANSFORM scripts PREPEND -T)
target_link_options(firmware PRIVATE ${board_CPU} -nostdlib -Wl,--gc-sections ${scripts})
add_custom_command(TARGET firmware POST_BUILD
    COMMAND ${CMAKE_OBJCOPY} -O ihex $<TARGET_FILE:firmware> firmware.hex
    BYPRODUCTS firmware.hex
    VERBATIM)
