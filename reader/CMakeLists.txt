# What the tracer's live view shares with the reader.
add_library(wt_account STATIC account.c text.c)
target_link_libraries(wt_account PUBLIC m)
