const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    forbid(
      'core-stands-alone',
      { path: '^core/' },
      { path: '^(api|activities|cli|console|workflows)/' },
    ),
    forbid(
      'core-knows-no-framework',
      { path: '^core/' },
      { path: 'node_modules/(koa|@koa|@temporalio)/' },
    ),
    forbid(
      'api-imports-only-core',
      { path: '^api/' },
      { path: '^(activities|cli|console|workflows)/' },
    ),
    forbid(
      'activities-import-only-core',
      { path: '^activities/' },
      { path: '^(api|cli|console|workflows)/' },
    ),
    forbid(
      'workflows-import-only-types',
      { path: '^workflows/' },
      {
        pathNot: '^workflows/|node_modules/@temporalio/workflow/',
        dependencyTypesNot: ['type-only'],
      },
    ),
    forbid(
      'console-takes-only-types-and-json',
      { path: '^console/' },
      {
        path: '^(api|activities|cli|core|workflows)/',
        pathNot: '^core/json/',
        dependencyTypesNot: ['type-only'],
      },
    ),
    forbid(
      'launcher-needs-no-package',
      { path: '^cli/launcher/' },
      { pathNot: '^cli/launcher/', dependencyTypesNot: ['core'] },
    ),
    forbid(
      'runner-needs-no-package',
      { path: '^runner/' },
      { pathNot: '^runner/|^core/json/(parse|scanner|value)\\.ts$', dependencyTypesNot: ['core'] },
    ),
    forbid(
      'the-package-needs-no-dev-dependency',
      { path: '^(activities|api|cli|core|workflows)/' },
      { dependencyTypes: ['npm-dev'], dependencyTypesNot: ['type-only'], pathNot: '/@types/' },
    ),
    forbid('no-source-imports-tests', { pathNot: '^test/' }, { path: '^test/' }),
    forbid('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'node', 'default'],
    },
  },
};
