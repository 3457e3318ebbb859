;; Prints a line for each public var of the standard namespaces: its namespace, name, kind and arities.
;; It runs on the JVM and on nbb.
(ns standard-vars
  (:require [clojure.string :as str]))

(def namespaces
  #?(:clj '[clojure.core clojure.core.protocols clojure.core.reducers clojure.data clojure.datafy clojure.edn
            clojure.instant clojure.java.io clojure.java.shell clojure.math clojure.pprint clojure.repl clojure.set
            clojure.spec.alpha clojure.stacktrace clojure.string clojure.test clojure.walk clojure.xml clojure.zip]
     :cljs '[clojure.core clojure.edn clojure.set clojure.string clojure.walk]))

#?(:clj (apply require namespaces))

#?(:clj
   (defn arities
     "Asks the compiled function, as :arglists is written for people. A macro has two hidden parameters."
     [v]
     (when (and (fn? @v) (:arglists (meta v)) (not (:dynamic (meta v))))
       (let [hidden (if (:macro (meta v)) 2 0)
             fixed (for [method (.getDeclaredMethods (class @v))
                         :when (= "invoke" (.getName method))]
                     (- (.getParameterCount method) hidden))]
         (concat (sort fixed)
                 (when (instance? clojure.lang.RestFn @v)
                   [(str (- (.getRequiredArity @v) hidden) "+")])))))
   :cljs
   (defn arities [v]
     (when-not (or (:macro (meta v)) (:dynamic (meta v)))
       (for [parameters (:arglists (meta v))
             :let [[fixed more] (split-with #(not= '& %) parameters)]]
         (str (count fixed) (when (seq more) "+"))))))

(doseq [ns-name namespaces
        [var-name v] (ns-publics ns-name)]
  (println ns-name var-name (if (:macro (meta v)) "macro" "var") (str/join "," (arities v))))

#?(:clj
   (doseq [class-name (keys clojure.lang.RT/DEFAULT_IMPORTS)]
     (println "java.lang" class-name "class" "")))
