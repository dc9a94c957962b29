# Writes the definitions that src/runtime/sources.h declares.
#   cmake -DROOT=src -DFILES="a.h;b.c" -DOUTPUT=sources.c -P Embed.cmake
set(arrays "")
set(names "")
set(texts "")
set(count 0)
foreach(file IN LISTS FILES)
  file(READ ${ROOT}/${file} hex HEX)
  string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," hex "${hex}")
  string(APPEND arrays "static const char text_${count}[] = {\n${hex}0};\n")
  string(APPEND names "\"${file}\",\n")
  string(APPEND texts "text_${count},\n")
  math(EXPR count "${count} + 1")
endforeach()
string(SHA256 digest "${names}${arrays}")
file(WRITE ${OUTPUT} "#include \"runtime/sources.h\"
${arrays}
const int tw_source_count = ${count};
const char *const tw_source_names[] = {\n${names}};
const char *const tw_source_texts[] = {\n${texts}};
const char tw_source_digest[] = \"${digest}\";
")
