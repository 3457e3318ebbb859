;; It runs in the user's namespace, so the core names that people take for their own are qualified.
#?(:bb
   {:dialect :bb
    :pid (.pid (java.lang.ProcessHandle/current))
    :directory (System/getProperty "user.dir")
    :names (clojure.core/take 200 (.list (java.io.File. ".")))
    :classPath (clojure.core/vec (some-> (babashka.classpath/get-classpath) not-empty (.split java.io.File/pathSeparator)))}
   :org.babashka/nbb
   (let [history {#'*1 *1, #'*2 *2, #'*3 *3}
         restore! #(doseq [[v value] history] (alter-var-root v (constantly value)))]
     ;; All its clients share these. This runs once the server has taken our value, and before its next message.
     (js/queueMicrotask #(js/process.nextTick restore!))
     {:dialect :nbb
      :pid js/process.pid
      :directory (js/process.cwd)
      :names (clojure.core/take 200 (.readdirSync (js/require "fs") "."))
      :classPath (clojure.core/vec (.split (nbb.classpath/get-classpath) (.-delimiter (js/require "path"))))
      :startedAt (js/Math.floor js/performance.timeOrigin)})
   :squint {} :cherry {} :joyride {} :scittle {} :lpy {} :cljr {}
   :cljs {:dialect :shadow}
   :clj
   {:dialect :clj
    :directory (System/getProperty "user.dir")
    :names (clojure.core/take 200 (.list (java.io.File. ".")))
    :classPath (let [loaders (take-while some? (clojure.core/iterate #(.getParent ^ClassLoader %) (clojure.lang.RT/baseLoader)))
                     added (mapcat #(when (instance? java.net.URLClassLoader %) (.getURLs ^java.net.URLClassLoader %))
                                   loaders)
                     folders (enumeration-seq (.getResources ^ClassLoader (clojure.core/first loaders) ""))]
                 (clojure.core/into (clojure.core/vec (.split (System/getProperty "java.class.path") java.io.File/pathSeparator))
                       (for [^java.net.URL url (clojure.core/concat folders added) :when (= "file" (.getProtocol url))]
                         (try (clojure.core/str (java.io.File. (.toURI url))) (catch Exception _ (.getPath url))))))
    :startedAt (.getStartTime (java.lang.management.ManagementFactory/getRuntimeMXBean))}
   :default {})
