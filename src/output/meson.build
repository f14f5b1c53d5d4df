sources += files(
    'command.c',
    'descriptions.c',
    'export.c',
    'facts.c',
    'fit_json.c',
    'json.c',
    'model_bin.c',
    'report.c',
    'succession.c',
    'tables.c',
)
subdir('figures')

# The report's files become lists of bytes, for report.c. Each part's are joined, in this order.
report_parts = {
    'page': files('report/page.html'),
    'style': files(
        'report/style.css',
        'report/explorer.css',
        'report/tables.css',
        'report/print.css',
    ),
    'script': files(
        'report/common.js',
        'report/tip.js',
        'report/packed.js',
        'report/tree.js',
        'report/cells.js',
        'report/table.js',
        'report/view.js',
        'report/sides.js',
        'report/attributes.js',
        'report/covariates.js',
        'report/toolbar.js',
        'report/card.js',
        'report/map_colours.js',
        'report/map_draw.js',
        'report/map.js',
        'report/map_input.js',
        'report/left_out.js',
        'report/blocks.js',
        'report/links.js',
        'report/members.js',
        'report/levels.js',
        'report/succession.js',
        'report/answer.js',
        'report/model.js',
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
