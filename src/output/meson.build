sources += files(
    'command.c',
    'export.c',
    'facts.c',
    'fit_json.c',
    'json.c',
    'model_bin.c',
    'report.c',
    'report_levels.c',
    'tables.c',
)

# The report's files become lists of bytes, for report.c. Its scripts are joined, in this order.
report_parts = {
    'page': files('report/page.html'),
    'style': files('report/style.css'),
    'script': files(
        'report/common.js',
        'report/answer.js',
        'report/map.js',
        'report/blocks.js',
        'report/levels.js',
        'report/charts.js',
        'report/choice.js',
        'report/estimator.js',
        'report/main.js',
    ),
}
foreach part, inputs : report_parts
    sources += custom_target(
        input: inputs,
        output: 'report-@0@.inc'.format(part),
        command: ['sh', '-c', 'od -An -v -tu1 "$@" | sed "s/[0-9][0-9]*/&,/g"', 'sh', '@INPUT@'],
        capture: true,
    )
endforeach
