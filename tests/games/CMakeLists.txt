enable_language(CXX)
add_executable(gl_game gl_game.c)
target_link_libraries(gl_game PRIVATE GL X11)
add_executable(ticker ticker.cpp)

# clang and lld make a Windows program without any of Windows' files.
add_custom_command(OUTPUT game.exe DEPENDS windows_game.c
  COMMAND ${WTRACE_CLANG} --target=x86_64-w64-windows-gnu -fuse-ld=lld -nostdlib -O1 -Wl,-e,start
    -Wl,-Xlink=-debug:symtab ${CMAKE_CURRENT_SOURCE_DIR}/windows_game.c -o game.exe)
wtrace_unit_test(test_pe wt_analysis)
target_sources(games_test_pe PRIVATE ${PROJECT_SOURCE_DIR}/loader/stacks/pe.c game.exe)
target_compile_definitions(games_test_pe PRIVATE GAME="${CMAKE_CURRENT_BINARY_DIR}/game.exe")

foreach(name test_opengl test_players test_any_loop)
  wtrace_pytest(${name} privileged exclusive unsanitized)
endforeach()
