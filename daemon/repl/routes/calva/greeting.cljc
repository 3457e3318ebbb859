#?(:bb
   (do (println "calva-bd.aside" (pr-str {:pid (.pid (java.lang.ProcessHandle/current))
                                          :directory (System/getProperty "user.dir")}))
       *1)

   :org.babashka/nbb
   (let [history {#'*1 *1, #'*2 *2, #'*3 *3}
         restore! #(doseq [[v value] history] (alter-var-root v (constantly value)))]
     (println "calva-bd.aside" (pr-str {:pid js/process.pid :directory (js/process.cwd)}))
     (js/queueMicrotask #(js/process.nextTick restore!))
     (symbol ""))

   :clj
   (let [message @(resolve 'nrepl.middleware.interruptible-eval/*msg*)
         session-id (or (:calva-bd/session message) (:id (meta (:session message))))]
     (binding [*warn-on-reflection* false]
       (load-string (:calva-bd/source message)))
     ((resolve 'calva-bd.aside/keep-queue!) session-id)
     ((resolve 'calva-bd.aside/answer) {:session session-id} [*1 *2 *3])))
