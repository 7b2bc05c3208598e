# Builds the scenarios of this folder into the program, as rows of a table that catalog.cpp includes.
file(GLOB catalog_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${catalog_files})

set(catalog_rows "")
foreach(catalog_file IN LISTS catalog_files)
  cmake_path(GET catalog_file STEM catalog_name)
  file(READ ${catalog_file} catalog_text)
  string(APPEND catalog_rows "{\"${catalog_name}\", R\"scenario(${catalog_text})scenario\"},\n")
endforeach()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/catalog/catalog_rows.inc CONTENT "@catalog_rows@" @ONLY)
target_include_directories(ksim_scenarios_catalog PRIVATE ${PROJECT_BINARY_DIR}/catalog)
