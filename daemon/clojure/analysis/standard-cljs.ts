/** The names that ClojureScript has, and that neither nbb nor the JVM can list. Its internal types are left out. */
export const CLOJURESCRIPT_ONLY = {
  'clojure.core': {
    var: `*clojurescript-version* *eval* *exec-tap-fn* *global* *loaded-libs* *main-cli-fn* *print-fn-bodies* *target*
      *unchecked-arrays* *unchecked-if* -add-method -chunked-first -chunked-next -chunked-rest -default-dispatch-val
      -deref-with-timeout -dispatch-fn -drop -drop-first -get-method -methods -prefer-method -prefers -remove-method
      -reset ASeq ExceptionInfo Fn IChunk IChunkedNext IChunkedSeq IDerefWithTimeout IDrop IMultiFn IUUID
      Throwable->map array-chunk array-index-of array-iter bases bit-clear bit-count bit-shift-right-zero-fill
      chunked-seq clone cloneable? default-dispatch-val dispatch-fn enable-console-print! equiv-map
      es6-entries-iterator es6-iterator es6-iterator-seq es6-set-entries-iterator find-macros-ns find-ns-obj
      get-validator hash-double hash-keyword hash-long hash-string hash-string* ifind? imul infinite? int-rotate-left
      iter iterable? js-invoke js-iterable? js-mod js-reserved js-symbol? key->js key-test load-file m3-fmix
      m3-hash-int m3-hash-unencoded-chars m3-mix-H1 m3-mix-K1 m3-seed missing-protocol mix-collection-hash
      mk-bound-fn munge-str native-satisfies? nil-iter not-native ns-interns* obj-map partitionv partitionv-all
      persistent-array-map-seq pr-opts pr-writer pr-seq-writer pr-sequential-writer pr-str* pr-str-with-opts prim-seq print-map
      print-meta? print-prefix-map prn-str-with-opts ranged-iterator reduceable? regexp? replicate seq-iter
      set-from-indexed-seq set-print-err-fn! set-print-fn! set-validator! splitv-at spread string-iter string-print
      supers symbol-identical? transformer-iterator truth_`,
    'var 0+': 'array unchecked-divide-int unchecked-subtract unchecked-subtract-int',
    macro: `await caching-hash coercive-= coercive-boolean coercive-not coercive-not= copy-arguments divide es6-iterable
      import import-macros js-arguments js-await js-comment js-debugger js-fn? js-inline-comment js-str require-macros
      simple-benchmark specify specify! unchecked-max unchecked-min unsafe-bit-and unsafe-cast use-macros`,
  },
  'clojure.pprint': { var: '-ppflush IPrettyFlush char-code float? pprint-set', macro: 'getf setf with-pretty-writer' },
  'clojure.repl': { var: 'Error->map error->str ex-str ex-triage print-doc' },
  'clojure.spec.alpha': { var: 'MAX_INT' },
  'clojure.test': {
    var: `*current-env* IAsyncTest async? block clear-env! empty-env file-and-line get-and-clear-env! get-current-env
      inc-report-counter! js-filename js-line-and-column mapped-line-and-column run-block set-env! test-var-block
      test-vars-block update-current-env!`,
    macro: 'async run-tests-block test-all-vars-block test-ns-block',
    'macro 0,1,2': 'run-all-tests',
    'macro 1,2': 'test-ns',
  },
};
