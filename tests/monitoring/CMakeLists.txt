wtrace_unit_test(test_units wt_analysis)
target_sources(monitoring_test_units PRIVATE
  ${PROJECT_SOURCE_DIR}/loader/process/scope.c ${PROJECT_SOURCE_DIR}/loader/process/proc.c)

wtrace_pytest(test_incidents privileged)
wtrace_pytest(test_metrics privileged)
wtrace_pytest(test_prometheus privileged unsanitized)
wtrace_pytest(test_service privileged unsanitized)
