# The service is installed and not enabled.
install(FILES wtrace.service DESTINATION lib/systemd/system COMPONENT tracer)
install(FILES alerts.yml dashboard.json DESTINATION ${CMAKE_INSTALL_DATADIR}/wtrace COMPONENT tracer)
# Only a system-wide installation has its options in /etc, and an edited file is left alone.
install(CODE "
  if(CMAKE_INSTALL_PREFIX MATCHES \"^/usr(/local)?/?$\" AND NOT EXISTS \"\$ENV{DESTDIR}/etc/default/wtrace\")
    file(INSTALL ${CMAKE_CURRENT_SOURCE_DIR}/options DESTINATION /etc/default RENAME wtrace)
  endif()" COMPONENT tracer)
