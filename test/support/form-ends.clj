;; Reads one EDN string a line, and prints for each the last line and column of its top-level forms as JSON, or null
;; when Clojure's reader refuses it.
(require '[clojure.edn :as edn] '[clojure.string :as string])

(def any-alias
  (reify clojure.lang.LispReader$Resolver
    (currentNS [_] 'user)
    (resolveClass [_ sym] sym)
    (resolveAlias [_ sym] sym)
    (resolveVar [_ sym] sym)))

(defn form-ends [source]
  (let [reader (clojure.lang.LineNumberingPushbackReader. (java.io.StringReader. source))]
    (binding [*reader-resolver* any-alias
              *default-data-reader-fn* tagged-literal]
      (loop [ends []]
        (if (= ::eof (read {:eof ::eof :read-cond :preserve} reader))
          ends
          (recur (conj ends [(.getLineNumber reader) (.getColumnNumber reader)])))))))

(doseq [line (line-seq (java.io.BufferedReader. *in*))]
  (println (try (string/replace (pr-str (form-ends (edn/read-string line))) " " ",")
                (catch Exception _ "null"))))
