# cmake -DINPUT=file -DOUTPUT=file.cpp -DNAMESPACE=a::b -DFUNCTION=name -P embed.cmake
# Writes a function that returns the bytes of a file.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(SIZE ${INPUT} size)
file(WRITE ${OUTPUT} "#include <string_view>\nnamespace ${NAMESPACE} {\n"
                     "std::string_view ${FUNCTION}() { return {\"${bytes}\", ${size}}; }\n}\n")
