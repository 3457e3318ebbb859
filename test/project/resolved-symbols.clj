;; Prints what tools.analyzer.jvm takes each symbol of some files for: a line of `file line name meaning` for each.
;; The meaning is a var's full name, or `local`.
(require '[clojure.java.io :as io]
         '[clojure.tools.analyzer :as analyzer]
         '[clojure.tools.analyzer.ast :as ast]
         '[clojure.tools.analyzer.jvm :as jvm]
         '[clojure.tools.reader :as reader]
         '[clojure.tools.reader.reader-types :as types])

(defn report [file written meaning]
  (when (and (symbol? written) (= file (:file (meta written))) (:end-line (meta written)))
    (println file (:end-line (meta written)) (name written) (if (var? meaning) (symbol meaning) meaning))))

(defn report-node [file {:keys [op form raw-forms] :as node}]
  (doseq [call raw-forms
          :let [macro (::analyzer/resolved-op (meta call))]
          :when (and (seq? call) (var? macro))]
    (report file (first call) macro))
  (case op
    :var (report file form (:var node))
    :the-var (report file (second form) (:var node))
    (:local :binding) (report file form "local")
    nil))

;; Debian's analyzer fails on some forms that the compiler takes. Those go unjudged.
(defn report-form [file form]
  (binding [jvm/run-passes identity]
    (run! #(report-node file %)
          (try (ast/nodes (jvm/analyze form))
               (catch Throwable _ nil)))))

(defn report-file [file]
  (let [source (types/indexing-push-back-reader (slurp (io/resource file)) 1 file)]
    (binding [*ns* *ns*]
      (loop []
        (let [form (reader/read {:eof ::end :read-cond :allow} source)]
          (when-not (= ::end form)
            (if (and (seq? form) (= 'ns (first form)))
              (do (require (second form)) (in-ns (second form)))
              (report-form file form))
            (recur)))))))

(run! report-file *command-line-args*)
(System/exit 0)
