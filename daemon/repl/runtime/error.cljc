;; Describes *e: its root cause, the nearest ex-data, and the first frames that are not the platform's.
(let [chain (reverse (take 50 (take-while some? (iterate ex-cause *e))))
      root (first chain)
      datas (keep ex-data chain)
      from-compiler? (fn [d] (or (:clojure.error/phase d) (:clojure.error/line d) (= :sci/error (:type d))))
      data (first (filter seq (remove from-compiler? datas)))
      place (first (filter #(or (:clojure.error/line %) (:line %)) (filter from-compiler? datas)))
      platform #"^(clojure|cljs|java|jdk|sun|nrepl|cider|sci|babashka|calva.bd)\."
      frames #?(:bb nil
                :org.babashka/nbb (for [f (sci.core/stacktrace *e)]
                                    [(str (:ns f) "/" (or (:name f) "eval")) (:file f) (:line f)])
                :cljs (for [line (rest (.split (str (.-stack root)) "\n"))] [(.trim line) nil nil])
                :clj (for [^StackTraceElement f (.getStackTrace ^Throwable root)]
                       [(.replaceAll (clojure.lang.Compiler/demunge (.getClassName f)) "(?<=/eval)\\d+|--\\d+" "")
                        (.getFileName f)
                        (.getLineNumber f)]))]
  {:type #?(:cljs (if (ex-data root) "ExceptionInfo" (when (instance? js/Error root) (.-name root)))
            :default (.getName (class root)))
   :message (or (ex-message root) #?(:cljs (str root) :default nil))
   :data (when data (binding [*print-length* 25 *print-level* 5] (pr-str data)))
   :file (or (:clojure.error/source place) (:file place))
   :line (or (:clojure.error/line place) (:line place))
   :frames (mapv first (take 5 (partition-by first (remove #(re-find platform (first %)) frames))))})
