# A script that writes the dashboard's files, NAMES in FOLDER, as the rows of a C array in OUTPUT.

set(rows "")
foreach(name IN LISTS NAMES)
  file(READ ${FOLDER}/${name} bytes HEX)
  file(SIZE ${FOLDER}/${name} size)
  string(SHA1 digest "${bytes}")
  string(REGEX REPLACE ".." "0x\\0," bytes "${bytes}")
  string(APPEND rows
    "{\"${name}\", \"\\\"${digest}\\\"\", (const unsigned char[]){${bytes}0}, ${size}},\n")
endforeach()
file(WRITE ${OUTPUT} "${rows}")
