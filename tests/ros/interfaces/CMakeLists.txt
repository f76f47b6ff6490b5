# Builds the one definition of the package named by -DPACKAGE.
cmake_minimum_required(VERSION 3.16)
project(${PACKAGE})
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
file(GLOB definitions RELATIVE ${CMAKE_SOURCE_DIR} msg/* action/*)
rosidl_generate_interfaces(${PACKAGE} ${definitions} DEPENDENCIES geometry_msgs)
ament_package()
