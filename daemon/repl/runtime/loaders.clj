;; nREPL 1.0 wraps its session's class loader in a new one at each evaluation. After a few thousand, that overflows
;; its stack. This drops the loaders that add nothing to the classpath.
(let [thread (Thread/currentThread)
      dynamic? #(instance? clojure.lang.DynamicClassLoader %)
      parent #(.getParent ^ClassLoader %)
      spare? #(and (dynamic? %) (dynamic? (parent %)) (empty? (.getURLs ^java.net.URLClassLoader %)))
      newest *1]
  (.setContextClassLoader thread (first (drop-while spare? (iterate parent (.getContextClassLoader thread)))))
  ;; The REPL shifts these back when it takes the result.
  (set! *1 *2)
  (set! *2 *3)
  newest)
