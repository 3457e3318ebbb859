(ns calva-bd.runner
  "Runs cljs.test's tests, and sends what happens as it happens."
  (:require [calva-bd.error :as error]
            [calva-bd.failures :as failures]
            [calva-bd.runtime :as runtime]
            [cljs.test :as t]))

;; A run that still waits for a test when the next begins is ended first.
(defonce ^:private current-run (atom nil))

(defn- summary []
  (:report-counters (t/get-current-env)))

(defn- announce! [{:keys [announced]} report]
  (let [tests (:testing-vars (t/get-current-env))
        line (@error/current-line (failures/name-of (first tests)) (:file (meta (first tests))) (:line report))]
    (runtime/emit! {:summary (summary)
                    :failed (failures/name-of (last tests))
                    :failure (when (<= (swap! announced inc) failures/max-described)
                               (assoc (failures/describe report tests (t/testing-contexts-str)) :likelyLine line))})))

(defn- announce-uncounted!
  "A reporter or test of the project's may count a failure by itself."
  [{:keys [announced] :as run}]
  (dotimes [_ (- (+ (:fail (summary)) (:error (summary))) @announced)]
    (announce! run {:message "It counted a failure by itself."})))

(defn- take-over-reports!
  "Only those of the standard kinds, so that the project's own kinds are still counted. Gives a function that undoes it."
  [run]
  (let [add! #?(:org.babashka/nbb multi-fn-add-method-impl :cljs -add-method)
        problem (fn [report] (t/inc-report-counter! (:type report)) (announce! run report))
        ours {:fail problem
              :error problem
              :begin-test-var #(runtime/emit! {:summary (summary) :running (failures/name-of (:var %))})
              :end-test-var (fn [_] (announce-uncounted! run))}
        before (methods t/report)]
    (doseq [[kind method] ours] (add! t/report [:cljs.test/default kind] method))
    #(doseq [kind (keys ours) :let [dispatch [:cljs.test/default kind]]]
       (add! t/report dispatch (before dispatch)))))

(defn- on-stray-error!
  "Calls `f` with what a callback throws or a promise rejects with. Gives a function that ends that."
  [f]
  (if (exists? js/window)
    (let [listener #(f (or (.-reason %) (.-error %)))
          events ["unhandledrejection" "error"]]
      (run! #(js/window.addEventListener % listener) events)
      (fn [] (run! #(js/window.removeEventListener % listener) events)))
    (let [listener (fn [thrown & _] (f thrown))
          events ["unhandledRejection" "uncaughtException"]]
      (run! #(js/process.on % listener) events)
      (fn [] (run! #(js/process.off % listener) events)))))

(defn- report-thrown! [message thrown]
  (t/report {:type :error :actual thrown :message message}))

(defn- run-steps
  "As cljs.test/run-block, but it goes on when an asynchronous test fails before it calls `done`."
  [{:keys [resume] :as run} steps]
  (js/Promise.
   (fn [finish fail]
     (letfn [(go-on [[step & more]]
               (cond (not (identical? run @current-run)) nil
                     (nil? step) (finish nil)
                     :else (let [result (step)]
                             (if (:cljs.test/block? (meta result))
                               (recur (into (apply list more) (reverse result)))
                               (-> (js/Promise. (fn [done]
                                                  (reset! resume done)
                                                  (t/run-block [(constantly result) #(done nil)])))
                                   (.catch #(report-thrown! nil %))
                                   (.then (fn [_] (go-on more)))
                                   (.catch fail)
                                   (.then (constantly nil)))))))]
       (go-on steps)))))

(defn- run-namespace [run {lib :name :keys [interns only] ns-meta :meta :as wanted} {:keys [include] :as selectors}]
  (let [tests (failures/chosen ns-meta interns wanted selectors)
        all (failures/chosen nil interns nil nil)
        hook (when (and (not only) (= (count tests) (count all)) (or (seq all) (empty? include)))
               (get interns 'test-ns-hook))]
    (doseq [[kind var-name] {:once-fixtures 'cljs-test-once-fixtures :each-fixtures 'cljs-test-each-fixtures}]
      (t/update-current-env! [kind] assoc (symbol lib) (some-> (get interns var-name) deref)))
    (t/update-current-env! [:testing-vars] (constantly ()))
    (runtime/emit! {:namespace lib :summary (summary)})
    (-> (run-steps run (if hook [@hook] (t/test-vars-block tests)))
        (.catch #(report-thrown! (str "In " (if hook "the test-ns-hook" "a fixture") " of " lib) %))
        (.then (fn [_]
                 (announce-uncounted! run)
                 {:name lib :tests (map failures/name-of tests) :unselected (- (count all) (count tests)) :hasHook (some? hook)})))))

(defn- end-run! []
  (when-let [{:keys [undoings]} @current-run]
    (run! #(%) @undoings)
    (t/clear-env!)
    (reset! current-run nil)))

(defn run
  "Each of the namespaces is {:name, :interns, :only}. Gives a promise."
  [namespaces selectors]
  (end-run!)
  (let [{:keys [resume undoings] :as run} (reset! current-run {:announced (atom 0) :resume (atom nil) :undoings (atom [])})
        on-error (fn [thrown] (report-thrown! "Before the test called done" thrown) (@resume nil))]
    (t/set-env! (t/empty-env))
    (reset! undoings [(take-over-reports! run) (on-stray-error! on-error)])
    (-> (reduce (fn [so-far wanted]
                  (.then so-far (fn [results] (.then (run-namespace run wanted selectors) #(conj results %)))))
                (js/Promise.resolve [])
                namespaces)
        (.then (fn [results] {:namespaces results :summary (summary)}))
        (.finally end-run!))))
