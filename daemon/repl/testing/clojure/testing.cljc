(ns calva-bd.testing
  "Runs the tests of the files, without what has only been evaluated in the REPL."
  (:require [calva-bd.effects :as effects]
            [calva-bd.host :as host]
            [calva-bd.ledger :as ledger :refer [ledger]]
            [calva-bd.runner :as runner]
            [calva-bd.runtime :as runtime]
            [calva-bd.tables :as tables]
            [calva-bd.values :as values]))

;; The running program shares the REPL, so nothing is taken away from it. Only the tests' own calls are turned away.
(def ^:dynamic *testing?* false)

(defn- testing? []
  #?(:cljs (pos? (count (:testing-vars (cljs.test/get-current-env)))) :default *testing?*))

(defn- guard
  "A stand-in for a method that a new process would lack. There, the call would go to `fallback`, if there is one."
  [f fallback description]
  (fn [& args]
    (if-not (testing?)
      (apply f args)
      (do (runtime/emit! {:stray description})
          (if fallback (apply fallback args) (throw (ex-info (str "No such method: " description) {})))))))

(defn- strays
  "The methods and extensions that none of the namespaces has made, each as an effect that puts a guard in its place."
  [guarded namespaces]
  (let [owners (into {} (for [[n _ entry] (ledger/all-entries) slot (:slots entry)] [slot (str n)]))
        made (set (for [lib namespaces entry (get-in @ledger [:namespaces (symbol lib) :entries]) slot (:slots entry)] slot))]
    ;; A form that we did not see loading may have made any method of these.
    (for [sym (map symbol (remove (set (mapcat (comp :mutates peek) (ledger/all-entries))) guarded))
          :let [v (some-> (find-ns (symbol (namespace sym))) ns-interns (get (symbol (name sym))))
                {:keys [kind target] :as place} (some-> v effects/place-of)
                table (case kind :method (methods target) :extension (host/extensions target) nil)]
          [k x] table
          :let [slot (effects/slot (assoc place :path [k]))
                description (str slot (if-let [owner (owners slot)]
                                        (str " is in " owner ", which the tests do not require")
                                        " is defined only in the REPL"))
                fallback (when (not= :default k) (get table :default))]
          :when (and (not (made slot)) (or (fn? x) (map? x)))]
      (assoc place :path [k] :old x :new (if (fn? x)
                                           (guard x fallback description)
                                           (into {} (for [[method f] x] [method (guard f nil description)])))))))

(defn- undo-unchanged! [changes]
  (effects/undo! (filter #(identical? (:new %) (effects/current %)) changes)))

(defn- restoring-atoms
  "Gives a function that takes back what the tests have put in the project's atoms: the next run must not find it there,
  and nor should the running program. A `defonce` is meant to last, as is what a namespace registers as it loads."
  []
  (let [places (for [[_ _ {:keys [holds once? seen]}] (ledger/all-entries)
                     :when (and (#{:state :wiring} holds) (not once?))
                     v (keys seen)
                     :when (host/atom? @v)]
                 (effects/place-of v))
        stop (effects/observe-atoms (vec places))
        changes (delay (vec (stop)))]
    ;; Once a test waits, its changes cannot be told from the program's.
    #?(:cljs (.then (js/Promise.resolve) (fn [] (js/process.nextTick #(deref changes)))))
    (fn [loaded-more?]
      (let [changes @changes]
        (when-not (or loaded-more? (= :resource (values/holds (mapcat (juxt :old :new) changes))))
          (undo-unchanged! changes))))))

(defn- with-interns [{lib :name :as wanted}]
  (let [n (the-ns (symbol lib))
        scratch (when (seq (ledger/entries n)) (tables/own-vars n (ledger/scratch n)))
        named? (comp (set (:only wanted)) #(str lib "/" %))
        left-out (remove named? (keys scratch))]
    (assoc wanted
           :interns (apply dissoc (ns-interns n) left-out)
           :scratch (for [[sym v] scratch :when (:test (meta v))] (str lib "/" sym)))))

(defn run
  "`guarded` names multimethods and protocols whose every method should come from one of the `required` namespaces.
  `others` are the rest of the project's."
  [namespaces selectors {:keys [guarded required others]}]
  (let [namespaces (mapv with-interns namespaces)
        guards (when (seq guarded) (vec (strays guarded required)))
        unloaded (filterv (complement find-ns) (map symbol others))
        restore-atoms! (restoring-atoms)
        clean-up! (fn []
                    (let [loaded (filter find-ns unloaded)]
                      (swap! ledger update :loaded-by-tests into loaded)
                      (undo-unchanged! guards)
                      (restore-atoms! (seq loaded))))
        with-scratch #(assoc % :scratch (mapcat :scratch namespaces))]
    ;; Loading the runner may have replaced it.
    (host/hierarchy)
    (effects/redo! guards)
    #?(:cljs (-> (runner/run namespaces selectors) (.then with-scratch) (.finally clean-up!))
       :default (try (with-scratch (binding [*testing?* true] (runner/run namespaces selectors)))
                     (finally (clean-up!))))))
