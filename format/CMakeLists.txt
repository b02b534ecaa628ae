# An object library, so that the SDK's one archive holds this code too.
add_library(wt_format OBJECT names.c rows.c)
set_target_properties(wt_format PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

# What only the tracer and the reader need.
add_library(wt_ctx STATIC causes.c ctx_decode.c ctx_encode.c ctx_fields.c printable.c)
