# An object library, so that the SDK's one archive holds this code too.
add_library(wt_format OBJECT names.c rows.c)
set_target_properties(wt_format PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
